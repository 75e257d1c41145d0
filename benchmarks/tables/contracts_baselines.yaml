# For a CPU with bf16. BERT-base would take hours on two cores, so a MiniLM stands in.
base: kie_contract.yaml
variants:
  BiLSTM-CRF:
    config: baselines/bilstm_crf.yaml
    model.schedule.patience: 3
    trainer.max_epochs: 12
  BERT-CRF (MiniLM):
    config: [baselines/bert_crf.yaml, baselines/minilm.yaml]
    model.text_encoder.name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    model.schedule.patience: 2
    trainer.max_epochs: 6
    trainer.precision: bf16-mixed
