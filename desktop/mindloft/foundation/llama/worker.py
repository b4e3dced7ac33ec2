"""The process that runs one model."""

from pathlib import Path

from mindloft.core.errors import ModelError, ModelUnavailableError
from mindloft.core.workers.child import Channel, serve
from mindloft.foundation.llama import jobs, native, tokens
from mindloft.foundation.llama.runner import Runner
from mindloft.foundation.llama.template import ChatTemplate
from mindloft.foundation.llama.tuning import tune


def _load(job: jobs.Load, channel: Channel, gpu: bool) -> Runner:
    """Use the GPU where the build has one, and the CPU if the model does not fit there."""
    model = None
    try:
        model = native.Model(job.file, channel.pulse, gpu=gpu)
        return Runner(model, job)
    except ModelUnavailableError:
        if model:
            model.free()
        if not gpu:
            raise
    return _load(job, channel, gpu=False)


class Service:
    def __init__(self) -> None:
        self._runner: Runner | None = None

    def handle(self, job: jobs.Job, channel: Channel) -> object:
        if isinstance(job, jobs.Check):
            model = native.Model(job.file, channel.pulse, gpu=False, weights=False)
            ChatTemplate(model.template, model.profile, model.bos, model.eos)
            return True
        if isinstance(job, jobs.Load):
            self._runner = _load(job, channel, native.supports_gpu())
            return jobs.Loaded(self._runner.model.profile, self._runner.model.gpu, native.VERSION)
        if not self._runner:
            raise ModelError("The model stopped unexpectedly. Try again.")
        return self._use(self._runner, job, channel)

    def between(self) -> None:
        if self._runner:
            self._runner.read_on()

    @staticmethod
    def _use(runner: Runner, job: jobs.Job, channel: Channel) -> object:
        match job:
            case jobs.Count():
                return [len(tokens.encode_text(runner.model, text.encode())) for text in job.texts]
            case jobs.Measure():
                return len(tokens.encode(runner.model, runner.render(job.thought, job.thinking)))
            case jobs.Generate():
                return runner.see(job, channel) if job.projector else runner.generate(job.request, channel)
            case jobs.ReadOpening():
                return runner.read_opening(job.opening, channel)
            case jobs.Save():
                return runner.save(Path(job.file))
            case jobs.Restore():
                return runner.restore(Path(job.file))
            case jobs.Forget():
                runner.forget()
            case jobs.Clear():
                runner.clear()
                runner.forget()
            case jobs.Wear():
                runner.clear()
                runner.forget()
                runner.context.wear(job.file)
            case jobs.Threads():
                runner.context.use_threads(job.reading, job.writing)
            case jobs.Tune():
                runner.clear()
                return tune(runner.context, job.counts, channel)
        return True


if __name__ == "__main__":
    service = Service()
    serve(jobs.Job, service.handle, service.between)
