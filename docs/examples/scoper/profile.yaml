# What an analysis of scopestore itself should find.
target: scopestore
expected:
- name: scopestore
  capabilities:
  - name: Hash JSON canonically
    aliases: canonical
    evidence: src/scopestore/canonical.py
  - name: Keep records and baselines
    aliases: store
    evidence: src/scopestore/store/
    features: [baselines, lineage]
  - name: Import results
    aliases: importers
    evidence: src/scopestore/importers/
    features: [table]
  - name: Run analysis engines
    aliases: harness
    evidence: src/scopestore/harness/
  - name: Compare a challenger with a baseline
    aliases: comparison
    evidence: src/scopestore/comparison/
    features: [runs, assessments]
  - name: Report verdicts
    aliases: reports
    evidence: src/scopestore/reports/
  - name: Offer a command line
    aliases: cli
    evidence: src/scopestore/cli/
    features: [assess, compare, import]
forbidden:
- name: Route LLM Requests Across Providers
  reason: scopestore calls no model. Provider names occur only as the example engine's vocabulary.
paths:
  native: /src/
  vocabulary: docs/examples/scoper/
