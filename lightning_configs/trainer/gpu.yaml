# One GPU, with mixed precision. On Turing (T4), add --trainer.precision=16-mixed.
trainer:
  accelerator: gpu
  precision: bf16-mixed
