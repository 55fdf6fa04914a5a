# Reconstructed from a description.
target: {slug: repo-scoping}
candidates:
- name: Map What Repositories Do
  children:
  - name: Register Repositories and Import Metadata
    sources: [src/repo_scoping/registry.py]
    children:
    - name: Register a Repository by CLI
      sources: [src/repo_scoping/cli.py]
    - name: Import Repository Metadata
      sources: [src/repo_scoping/registry.py]
  - name: Scan Repositories into Observed Facts
    sources: [src/repo_scoping/scanning/scanner.py]
    children:
    - name: Scan a Repository by CLI
      sources: [src/repo_scoping/cli.py]
  - name: Index Content with Source Role and Provenance
    sources: [src/repo_scoping/indexing.py]
    children:
    - name: Chunk Content by Source Role
      sources: [src/repo_scoping/indexing.py]
  - name: Generate Candidates
    sources: [src/repo_scoping/generation/candidates.py]
    children:
    - name: Propose a Candidate Tree
      sources: [src/repo_scoping/generation/candidates.py]
  - name: Review Candidates
    sources: [src/repo_scoping/review.py]
    children:
    - name: Edit, Reject, Merge and Relink Candidates
      sources: [src/repo_scoping/review.py]
    - name: Approve Candidates over HTTP
      sources: [src/repo_scoping/api.py]
  - name: Search, Compare, Export and Explore Gaps in Approved Items
    sources: [src/repo_scoping/search.py]
    children:
    - name: Search over HTTP
      sources: [src/repo_scoping/api.py]
    - name: Export Approved Items
      sources: [src/repo_scoping/search.py]
  - name: Generate, Diff, Validate and Update SCOPE.md
    sources: [src/repo_scoping/scope_file.py]
    children:
    - name: Generate SCOPE.md
      sources: [src/repo_scoping/scope_file.py]
    - name: Validate SCOPE.md
      sources: [src/repo_scoping/scope_file.py]
  - name: Explore Dependencies and Impact
    sources: [src/repo_scoping/graph.py]
    children:
    - name: Trace Impact
      sources: [src/repo_scoping/graph.py]
  - name: Serve Scope Context to Agents
    sources: [src/repo_scoping/context.py]
    children:
    - name: Serve Scope Context over HTTP
      sources: [src/repo_scoping/api.py]
