# A host needs nothing here. Every key is in configuration.md of the manual.

# What the fabric is meant to be. With a profile, settings that differ are reported.
# profiles:
#   - name: gpu
#     mode: pfc+dcqcn
#     priorities: [3]
#     dscp: [26]

# Switches and ESXi hosts. List them on a central machine only, not on every host.
# targets:
#   leaf1:
#     address: leaf1.example:50051
#     username: telemetry
#     password-file: leaf.password
#     tls-ca: ca.pem
