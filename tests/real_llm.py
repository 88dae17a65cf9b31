"""SmolLM2-135M-Instruct behind llama.cpp's server, on 127.0.0.1."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import gguf
import httpx
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from classifiers.neural.encoders import cached_first
from tests.programs import program
from tests.servers import free_port
from tests.system.harness import wait_for

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")


def convert(folder, path):
    """Writes the published weights in llama.cpp's format."""
    config = json.loads((folder / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])

    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if token in special else "NORMAL"] for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, tensor in load_file(folder / "model.safetensors").items():
        if (
            "q_proj" in name or "k_proj" in name
        ):  # The two libraries pair a head's rotated halves differently.
            tensor = tensor.reshape(-1, 2, head // 2, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        stored = tensor.half() if tensor.ndim == 2 else tensor.float()
        writer.add_tensor(names.get_name(name, [".weight"]), stored.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@contextmanager
def real_llm(folder, key):
    """Yields the server's address. Its replies are cut short, since so small a model may ramble."""
    server, port, weights = program("llama-server"), free_port(), folder / "model.gguf"
    *_, downloaded = (Path(cached_first(hf_hub_download, MODEL, filename=name)) for name in FILES)
    convert(downloaded.parent, weights)
    options = {
        "model": weights,
        "host": "127.0.0.1",
        "port": port,
        "api-key": key,
        "threads": 1,
        "ctx-size": 2048,
    }
    arguments = [str(part) for name, value in options.items() for part in (f"--{name}", value)]
    with subprocess.Popen([server, *arguments, "--n-predict", "200", "--parallel", "1"]) as process:

        def is_ready():
            assert process.poll() is None
            return httpx.get(f"http://127.0.0.1:{port}/health").is_success

        try:
            wait_for(is_ready)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()
            weights.unlink()
