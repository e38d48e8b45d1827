"""The trained extractor as ONNX with 8-bit weights."""

import tempfile
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from kgbuild.extraction.network import WIDTH
from kgbuild.pretraining.extractor import Extractor


def export_extractor(extractor: Extractor) -> tuple[bytes, bytes]:
    """The sentence encoder and the pair scorer."""

    def zeros(*shape: int) -> Tensor:
        return torch.zeros(1, *shape, dtype=torch.long)

    encoder = _quantized(
        extractor.encoder,
        {"pieces": (zeros(9), ["pieces"]), "features": (zeros(9, 4), ["pieces"]), "firsts": (zeros(7), ["words"])},
        {"words": "words", "tags": "words"},
    )
    scorer = _quantized(
        extractor.scorer,
        {
            "words": (torch.zeros(1, 7, WIDTH), ["words"]),
            "spans": (zeros(3, 4), ["pairs"]),
            "roles": (zeros(3, 7), ["pairs", "words"]),
            "features": (zeros(3, 6), ["pairs"]),
        },
        {"stated": "pairs", "implied": "pairs", "vectors": "pairs"},
    )
    return encoder, scorer


def _quantized(module: nn.Module, inputs: dict[str, tuple[Tensor, list[str]]], outputs: dict[str, str]) -> bytes:
    axes = {name: dict(enumerate(varying, 1)) for name, (_, varying) in inputs.items()}
    axes |= {name: {1: varying} for name, varying in outputs.items()}
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
        whole, small = Path(scratch, "whole.onnx"), Path(scratch, "small.onnx")
        samples = tuple(sample for sample, _ in inputs.values())
        torch.onnx.export(
            module.eval(),
            samples,
            whole,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=axes,
            dynamo=False,
        )
        # Seven bits a weight: with eight, processors that lack VNNI overflow and give other facts.
        quantize_dynamic(whole, small, ["MatMul", "Gather"], per_channel=True, reduce_range=True)
        return small.read_bytes()
