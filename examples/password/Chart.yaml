apiVersion: v2
name: login
description: A chart that makes a new password on every render without unflap
version: 1.0.0
