# Questions, each with the page that answers it. The note quotes the heading that it is under.
- id: exit-codes
  query: what does exit code 12 mean
  required: [docs/cli.md]
  note: Exit codes
  tags: [page]
- id: held-out
  query: limit how often the final test set is evaluated
  required: [docs/gates.md]
  note: The held-out budget
  tags: [page]
- id: record-ids
  query: recompute the id of a record in another language
  required: [docs/records.md]
  note: Ids
  tags: [page]
- id: pull-request-comment
  query: posting reports as pull request comments
  required: [docs/ci.md]
  note: The action
  tags: [page]
- id: agent-tasks
  query: recording agent tasks by hand
  required: [docs/tools.md]
  forbidden: [docs/assessment-method.md]
  note: Agent tasks
  tags: [page]
- id: two-moves-ago
  query: what a baseline pointed at two moves ago
  required: [docs/baselines.md]
  note: Refs
  tags: [page]
