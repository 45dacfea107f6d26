# Defaults for every problem in this workspace. A problem.yaml may set its own limits.
limits: {time: 2s, memory: 256MiB, output: 64MiB}
jobs: auto     # how many programs run at once; auto is one for each usable core
sandbox: auto  # auto | required | off

# To change how a language is built or run, override single keys of its built-in entry:
# languages:
#   python: {run: [/usr/bin/python3, "{source}"]}
