"""The process that runs SmolVLM, which describes a picture, and DINOv2, by which pictures are compared."""

import functools
import io
import os
import re
from typing import Any

import torch
import transformers
from PIL import Image

from mindloft.core.workers.child import Channel, serve
from mindloft.foundation import hardware
from mindloft.foundation.senses import jobs

_MOST_TOKENS = 64
_MOST_QUESTION_CHARACTERS = 400


@functools.cache
def _describer(folder: str) -> tuple[Any, Any]:
    """The picture is taken whole, since OCR sees to its small print, and each tile costs a second or two."""
    library: Any = transformers
    pictures = library.Idefics3ImageProcessorPil.from_pretrained(folder, do_image_splitting=False)
    processor = library.Idefics3Processor(
        pictures, library.AutoTokenizer.from_pretrained(folder), image_seq_len=64
    )
    return processor, library.Idefics3ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32)


@functools.cache
def _comparer(folder: str) -> tuple[Any, Any]:
    library: Any = transformers
    return library.BitImageProcessorPil.from_pretrained(folder), library.Dinov2Model.from_pretrained(folder)


def _look(job: jobs.Look, picture: Image.Image, channel: Channel) -> str:
    processor, model = _describer(job.folder)
    question = re.sub(
        "[<>]", " ", job.question[:_MOST_QUESTION_CHARACTERS]
    )  # Its control tokens are in brackets.
    prompt = f"<|im_start|>User:<image>{question}<end_of_utterance>\nAssistant:"
    given = processor(text=prompt, images=[picture], return_tensors="pt")
    stopping = [lambda *_, **__: torch.tensor([channel.pulse()])]
    written = model.generate(
        **given,
        max_new_tokens=_MOST_TOKENS,
        do_sample=False,
        repetition_penalty=1.1,
        stopping_criteria=stopping,
    )
    new = written[0, given["input_ids"].shape[1] :]
    text = " ".join(processor.decode(new, skip_special_tokens=True).split())
    whole = re.match(r".*[.!?](?= )", text) if len(new) == _MOST_TOKENS else None
    return whole[0] if whole else text


def _handle(job: jobs.Look | jobs.Embed, channel: Channel) -> str | bytes:
    picture = Image.open(io.BytesIO(job.picture)).convert("RGB")
    with torch.inference_mode():
        if isinstance(job, jobs.Look):
            return _look(job, picture, channel)
        processor, model = _comparer(job.folder)
        vector = model(**processor(images=picture, return_tensors="pt")).pooler_output[0]
        return bytes(torch.nn.functional.normalize(vector, dim=0).numpy().tobytes())


if __name__ == "__main__":
    os.environ["HF_HUB_OFFLINE"] = "1"
    torch.set_num_threads(hardware.threads())
    serve(jobs.Look | jobs.Embed, _handle)
