"""Adds the tuning to the published encoder, and saves the result for CTranslate2 with 8-bit weights."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import Activation, TransformerEncoderModelSpec, TransformerEncoderSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file

LAYERS = 12
HEADS = 12
Weights = dict[str, NDArray[np.float32]]


def convert(published: Path, tuning: Path, folder: Path) -> None:
    weights = load_file(published)
    with np.load(tuning) as tuned:
        for name in weights:
            if f"{name}.change" in tuned:
                weights[name] = weights[name] + tuned[f"{name}.change"] * tuned[f"{name}.scale"]
    model = TransformerEncoderModelSpec(_bert(weights))
    # Texts arrive as token ids, so the tokens need no names.
    model.register_vocabulary(list(map(str, range(len(weights["embeddings.word_embeddings.weight"])))))
    model.config.layer_norm_epsilon = 1e-12
    model.validate()
    model.optimize("int8")
    model.save(str(folder))


def _bert(weights: Weights) -> Any:
    def norm(spec: Any, name: str) -> None:
        spec.gamma = weights[f"{name}.LayerNorm.weight"]
        spec.beta = weights[f"{name}.LayerNorm.bias"]

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    bert = TransformerEncoderSpec(
        LAYERS, HEADS, pre_norm=False, activation=Activation.GELU, layernorm_embedding=True
    )
    bert.scale_embeddings = False
    bert.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first type, so that embedding is added once, to the positions'.
    bert.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(bert.layernorm_embedding, "embeddings")
    for number, layer in enumerate(bert.layer):
        name = f"encoder.layer.{number}"
        attention = layer.self_attention
        linear(attention.linear[0], *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        linear(attention.linear[1], f"{name}.attention.output.dense")
        norm(attention.layer_norm, f"{name}.attention.output")
        linear(layer.ffn.linear_0, f"{name}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{name}.output.dense")
        norm(layer.ffn.layer_norm, f"{name}.output")
    return bert
