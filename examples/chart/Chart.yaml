apiVersion: v2
name: store
description: A small database that is OutOfSync after every sync without unflap
version: 1.0.0
