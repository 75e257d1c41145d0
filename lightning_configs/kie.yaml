# Extraction from your own documents: docgraph fit --config kie.yaml --data.root DIR
task: extraction
trainer:
  max_epochs: 7
