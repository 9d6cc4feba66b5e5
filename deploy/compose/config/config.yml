# Your switches and profiles: see docs/configuration.md. Put password files and certificates beside this file.
targets: {}
