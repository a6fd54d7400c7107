apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: unflap
spec:
  generate:
    command: [unflap, generate]
  # Turn on for private Kustomize bases: Git then gets the credentials of the Application's own repository.
  provideGitCreds: false
  # Kustomize's exec plugins need their executable bit. They run only where the build options allow it.
  preserveFileMode: true
  parameters:
    static:
      - name: values-files
        title: Helm value files
        tooltip: Added after the valueFiles of the Helm options. Relative to the path, or to the repository's root with a leading /.
        collectionType: array
      - name: values
        title: Helm values
        tooltip: Values as YAML. They override the value files and the values in the Helm options.
      - name: helm-parameters
        title: Helm parameters
        tooltip: Values to set one by one, as with helm --set. They override the parameters in the Helm options.
        collectionType: map
      - name: chart
        title: Upstream chart
        tooltip: A chart to pull, by repoURL (HTTP or OCI), name and version. Its value files come from this Git repository.
        collectionType: map
      - name: kustomize-images
        title: Kustomize images
        tooltip: Images to replace, as with kustomize edit set image. They override the images in the Kustomize options.
        collectionType: array
      - name: helm
        title: Helm options
        tooltip: An Application's helm block as YAML, unchanged.
      - name: kustomize
        title: Kustomize options
        tooltip: An Application's kustomize block as YAML, unchanged.
      - name: directory
        title: Directory options
        tooltip: An Application's directory block as YAML, unchanged, Jsonnet included.
      - name: config
        title: unflap configuration
        tooltip: YAML in the format of .unflap.yaml, to turn rules on and off.
      - name: allow-empty
        title: Allow empty output
        tooltip: Set to true to accept a source that yields no objects. Argo CD can then prune everything.
        itemType: boolean
