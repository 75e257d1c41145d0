# For a GPU: the BERT-CRF row of contracts_baselines.yaml with BERT-base itself.
base: [kie_contract.yaml, trainer/gpu.yaml]
variants:
  BERT-CRF:
    config: baselines/bert_crf.yaml
    model.text_encoder.name: google-bert/bert-base-chinese
    trainer.max_epochs: 12
