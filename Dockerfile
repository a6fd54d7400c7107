# Set ARGOCD_VERSION to the release that you run. Helm, Kustomize and Jsonnet's version come from its image.
ARG ARGOCD_VERSION=v3.5.1
ARG ARGOCD_IMAGE=quay.io/argoproj/argocd:${ARGOCD_VERSION}
ARG NODE_IMAGE=docker.io/library/node:22-bookworm-slim
ARG GO_IMAGE=docker.io/library/golang:1-bookworm

FROM ${ARGOCD_IMAGE} AS argocd

# Argo CD links go-jsonnet as a library. Its binary records which version.
FROM ${GO_IMAGE} AS jsonnet
COPY --from=argocd /usr/local/bin/argocd /argocd
RUN version=$(grep -a -m 1 -o -P '^dep\tgithub.com/google/go-jsonnet\t\Kv\S+' /argocd) \
 && CGO_ENABLED=0 GOBIN=/out go install "github.com/google/go-jsonnet/cmd/jsonnet@${version:?}"

# The same base as below: the build's code cache fits only the Node.js that made it.
FROM ${NODE_IMAGE} AS build
WORKDIR /src
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# TypeScript is an optional peer of a dependency, so --omit=dev alone would keep it.
RUN npm run build && npm prune --omit=dev --omit=optional --ignore-scripts

FROM ${NODE_IMAGE}
# ssh needs the user to have a name. It finds Argo CD's known hosts by the same link as in Argo CD's image.
RUN groupadd --gid 999 argocd \
 && useradd --uid 999 --gid 999 --home-dir /home/argocd --no-create-home argocd \
 && apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates connect-proxy git openssh-client tini tzdata \
 && ln -s /app/config/ssh/ssh_known_hosts /etc/ssh/ssh_known_hosts \
 && rm -rf /var/lib/apt/lists/*
COPY --from=argocd /usr/local/bin/helm /usr/local/bin/kustomize /usr/local/bin/
COPY --from=jsonnet /out/jsonnet /usr/local/bin/
COPY --from=build /src/node_modules /opt/unflap/node_modules
COPY --from=build /src/dist /opt/unflap/dist
COPY LICENSE /opt/unflap/
COPY plugin.yaml /home/argocd/cmp-server/config/
RUN ln -s /opt/unflap/dist/cli.js /usr/local/bin/unflap

# Nothing is written outside /tmp, so the root can be read-only, and the user can be any that OpenShift assigns.
ARG ARGOCD_VERSION
ENV UNFLAP_ARGOCD_VERSION=${ARGOCD_VERSION} \
    UNFLAP_CACHE_DIR=/tmp/unflap/cache
# With provideGitCreds, Git asks the argocd program that the pod mounts there.
ENV PATH=${PATH}:/var/run/argocd
USER 999
WORKDIR /home/argocd
# tini reaps the renderers of a render that was killed, which Node.js as process 1 would not.
ENTRYPOINT ["tini", "--", "unflap"]
