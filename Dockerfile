# docs/deployment.md describes the build arguments.
ARG PYTHON_VERSION=3.11

FROM python:${PYTHON_VERSION}-bookworm AS engines
ARG TARGETARCH
# An empty version leaves that program out. A checksum, if given, replaces the release's own list.
ARG OPENTOFU_VERSION=1.11.5
ARG OPENTOFU_SHA256=
ARG OPENTOFU_RELEASES=https://github.com/opentofu/opentofu/releases/download
ARG TERRAFORM_VERSION=
ARG TERRAFORM_SHA256=
ARG TERRAFORM_RELEASES=https://releases.hashicorp.com/terraform
ARG TERRAGRUNT_VERSION=
ARG TERRAGRUNT_SHA256=
ARG TERRAGRUNT_RELEASES=https://github.com/gruntwork-io/terragrunt/releases/download
WORKDIR /engines
RUN <<'SCRIPT'
set -eu

fetch() {
    release=$1 file=$2 list=$3 checksum=$4
    curl -fsSL --retry 3 -O "$release/$file"
    if [ -z "$checksum" ]; then
        curl -fsSL --retry 3 -O "$release/$list"
        checksum=$(awk -v file="$file" '$2 == file { print $1 }' "$list")
    fi
    echo "$checksum  $file" | sha256sum --check --strict
}

mkdir bin
if [ -n "$OPENTOFU_VERSION" ]; then
    name=tofu_$OPENTOFU_VERSION
    fetch "$OPENTOFU_RELEASES/v$OPENTOFU_VERSION" \
        "${name}_linux_$TARGETARCH.zip" "${name}_SHA256SUMS" "$OPENTOFU_SHA256"
    unzip -q "${name}_linux_$TARGETARCH.zip" tofu -d bin
fi
if [ -n "$TERRAFORM_VERSION" ]; then
    name=terraform_$TERRAFORM_VERSION
    fetch "$TERRAFORM_RELEASES/$TERRAFORM_VERSION" \
        "${name}_linux_$TARGETARCH.zip" "${name}_SHA256SUMS" "$TERRAFORM_SHA256"
    unzip -q "${name}_linux_$TARGETARCH.zip" terraform -d bin
fi
if [ -n "$TERRAGRUNT_VERSION" ]; then
    fetch "$TERRAGRUNT_RELEASES/v$TERRAGRUNT_VERSION" \
        "terragrunt_linux_$TARGETARCH" SHA256SUMS "$TERRAGRUNT_SHA256"
    mv "terragrunt_linux_$TARGETARCH" bin/terragrunt
fi
chmod -R 755 bin
SCRIPT

FROM python:${PYTHON_VERSION}-bookworm AS package
WORKDIR /src
COPY . .
RUN python -m venv /opt/tfwatch \
    && /opt/tfwatch/bin/pip install --no-cache-dir -c constraints.txt ".[postgres,apprise]"

FROM python:${PYTHON_VERSION}-slim-bookworm
# ssh refuses to run as a user that is not in /etc/passwd.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git openssh-client tini \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 tfwatch \
    && useradd --uid 10001 --gid 10001 --create-home tfwatch \
    && install -d -o tfwatch -g tfwatch -m 700 /var/lib/tfwatch \
    && install -d /etc/tfwatch
COPY --from=engines /engines/bin/ /usr/local/bin/
COPY --from=package /opt/tfwatch /opt/tfwatch
ENV PATH=/opt/tfwatch/bin:$PATH \
    TFWATCH_HOME=/var/lib/tfwatch \
    TFWATCH_LISTEN=0.0.0.0:9750
# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
# A tfwatch.yaml mounted here is found without being named.
WORKDIR /etc/tfwatch
EXPOSE 9750
# tini reaps the processes that providers leave behind. It signals only tfwatch, which stops its own plans.
ENTRYPOINT ["tini", "--", "tfwatch"]
CMD ["serve"]
