"""Stock ONNX Runtime with int8 weights, as a peer for `benchmarks.speed.inference`.

It has an environment of its own, with onnxruntime and the tokenizers of constraints.txt. For each JSON list
of texts, it embeds them and prints the seconds and the CPU seconds that this took.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime  # type: ignore[import-not-found]
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
BATCH_TOKENS = 1024


def main(streams: int) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.enable_truncation(256)
    tokenizer.no_padding()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(hf_hub_download(REPOSITORY, "onnx/model_quantized.onnx"), options)

    def embed(batch: list[list[int]]) -> np.ndarray:
        ids = np.array([row + [0] * (len(batch[0]) - len(row)) for row in batch], np.int64)
        mask = np.sign(ids)
        states = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids})[0]
        total = (states * mask[:, :, None]).sum(axis=1)
        return total / np.linalg.norm(total, axis=1, keepdims=True)

    for line in sys.stdin:
        start, cpu_start = time.perf_counter(), time.process_time()
        rows = sorted((each.ids for each in tokenizer.encode_batch(json.loads(line))), key=len, reverse=True)
        batches = []
        while rows:
            size = BATCH_TOKENS // len(rows[0])
            batches.append(rows[:size])
            rows = rows[size:]
        with ThreadPoolExecutor(streams) as pool:
            list(pool.map(embed, batches))
        print(json.dumps([time.perf_counter() - start, time.process_time() - cpu_start]), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))
