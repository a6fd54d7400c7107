image: example.com/store:3.2
replicas: 1
storage: 2048Mi
# Left empty, as most charts leave their optional settings.
clusterIP: ""
extraFlags: ""
motd:
