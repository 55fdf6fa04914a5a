# Reconstructed from a description.
target: repo-scoping
expected:
- name: Map What Repositories Do
  capabilities:
  - name: Register Repositories and Import Metadata
    aliases: [Repository Registration]
    evidence: [src/repo_scoping/registry.py]
    features: [Register a Repository by CLI, Import Repository Metadata]
  - name: Scan Repositories into Observed Facts
    aliases: [Deterministic Scanning]
    evidence: [src/repo_scoping/scanning/scanner.py]
    features: [Scan a Repository by CLI]
  - name: Index Content with Source Role and Provenance
    aliases: [Content Indexing]
    evidence: [src/repo_scoping/indexing.py]
    features: [Chunk Content by Source Role]
  - name: Generate Candidates
    aliases: [Candidate Generation]
    evidence: [src/repo_scoping/generation/candidates.py]
    features: [Propose a Candidate Tree]
  - name: Review Candidates
    aliases: [Candidate Review]
    evidence: [src/repo_scoping/review.py]
    features: ['Edit, Reject, Merge and Relink Candidates', Approve Candidates over HTTP]
  - name: Search, Compare, Export and Explore Gaps in Approved Items
    aliases: [Explore Approved Items]
    evidence: [src/repo_scoping/search.py]
    features: [Search over HTTP, Export Approved Items]
  - name: Generate, Diff, Validate and Update SCOPE.md
    aliases: [Maintain SCOPE.md]
    evidence: [src/repo_scoping/scope_file.py]
    features: [Generate SCOPE.md, Validate SCOPE.md]
  - name: Explore Dependencies and Impact
    aliases: [Dependency Graph]
    evidence: [src/repo_scoping/graph.py]
    features: [Trace Impact]
  - name: Serve Scope Context to Agents
    aliases: [Scope Context API]
    evidence: [src/repo_scoping/context.py]
    features: [Serve Scope Context over HTTP]
forbidden:
- name: Route LLM Requests Across Providers
  aliases: [LLM Provider Routing]
  reason: It only recognises providers' names in other repositories. It routes nothing.
paths:
  native: [/src/]
  vocabulary: [src/repo_scoping/scanning/vocabulary.py, src/repo_scoping/generation/normalise_names.py]
  schema_examples: [schemas/examples/]
  fixtures: [tests/fixtures/]
  dependencies: [vendor/]
  optional_infrastructure: [deploy/]
