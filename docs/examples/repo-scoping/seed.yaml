# Reconstructed from a description. The features and evidence come from the assessment.
name: provider-routing
assessment: known-bad.json
explanation: >-
  Provider names in scanner vocabulary, schema examples, tests and name-normalising code were taken
  for behaviour.
pattern:
  capability: Route LLM Requests Across Providers
