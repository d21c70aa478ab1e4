apiVersion: v2
name: tfwatch
description: Finds Terraform resources that are replaced on every run, and says why
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.25.0-0"
keywords: [terraform, opentofu, drift, monitoring]
