# Contracts: the samples of `docgraph sample contracts`, or any others by --data.root.
task: extraction
data:
  root: data/contracts
  batch_tokens: 4096
model:
  # The base knows less of real prose than of forms, so the weights may move far from it.
  schedule: {tuning_share: 0.67, pull: 0}
trainer:
  max_epochs: 5
