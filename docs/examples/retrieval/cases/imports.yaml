# Who is affected by a change to a module: the module itself, and each one that imports it.
- id: holm
  task: change Holm's correction
  intent: impact
  target: src/scopestore/measures/holm.py
  required:
    - {id: src/scopestore/measures/holm.py, tier: 0}
    - src/scopestore/comparison/runs/cases.py
    - src/scopestore/comparison/runs/differences.py
    - src/scopestore/comparison/runs/track_records.py
  tags: [imports]
- id: binomial
  task: speed up the binomial and McNemar tests
  intent: impact
  target: src/scopestore/measures/binomial.py
  required:
    - {id: src/scopestore/measures/binomial.py, tier: 0}
    - src/scopestore/measures/swaps.py
    - src/scopestore/measures/regressed_cases.py
  tags: [imports]
- id: run-shifts
  task: estimate run shifts another way
  intent: impact
  target: src/scopestore/measures/run_shifts.py
  required:
    - {id: src/scopestore/measures/run_shifts.py, tier: 0}
    - src/scopestore/comparison/history/tracks.py
    - src/scopestore/comparison/ranking.py
    - src/scopestore/comparison/runs/differences.py
    - src/scopestore/measures/paired_bootstrap.py
    - src/scopestore/measures/paired_formulas.py
    - src/scopestore/measures/paired_means.py
  tags: [imports]
- id: xml-text
  task: raise the limits on XML text
  intent: impact
  target: src/scopestore/io/xml_text.py
  required:
    - {id: src/scopestore/io/xml_text.py, tier: 0}
    - src/scopestore/importers/tools/junit/companions.py
    - src/scopestore/importers/tools/junit/reading.py
  tags: [imports]
- id: json-stream
  task: fix the JSON stream reader
  intent: impact
  target: src/scopestore/io/json_stream.py
  required:
    - {id: src/scopestore/io/json_stream.py, tier: 0}
    - src/scopestore/importers/tools/inspect_ai/log.py
    - src/scopestore/io/archives.py
  tags: [imports]
- id: margins
  task: widen the interval of margins
  intent: impact
  target: src/scopestore/measures/margins.py
  required:
    - {id: src/scopestore/measures/margins.py, tier: 0}
    - src/scopestore/comparison/gate/checks.py
  tags: [imports]
