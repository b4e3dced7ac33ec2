"""The process that turns Whisper's published weights into CTranslate2's 8-bit ones, which need no torch."""

import os
from pathlib import Path

from mindloft.core.workers.child import Channel, serve
from mindloft.foundation.senses import jobs


def _convert(folder: str, channel: Channel) -> bool:
    from ctranslate2.converters import TransformersConverter

    converter = TransformersConverter(folder, copy_files=["tokenizer.json", "preprocessor_config.json"])
    converter.convert(str(Path(folder, jobs.CONVERTED)), quantization="int8", force=True)
    Path(folder, "model.safetensors").unlink()
    return True


if __name__ == "__main__":
    os.environ["HF_HUB_OFFLINE"] = "1"
    serve(str, _convert)
