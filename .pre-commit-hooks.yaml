- id: unflap-check
  name: unflap check
  description: Find what will leave an Argo CD Application OutOfSync, or fail its sync.
  language: node
  entry: unflap check --changed
  # These two describe an Application as a whole, and would stop commits that have no part in them.
  args: ["--disable=missing-schema,changing-field,empty-lookup"]
  files: (\.(ya?ml|json|tpl)|(^|/)Kustomization)$
  require_serial: true
