version: "2"
linters:
  default: standard
  enable: [depguard]
  settings:
    # Imports point one way: kernel, dataset, graph, layers, rbmgraph, trainers, models, command.
    depguard:
      rules:
        kernel:
          files: ["${base-path}/internal/kernel/*.go", "!$test"]
          deny:
            - {pkg: github.com/strata/strata, desc: the kernels import nothing of ours}
        dataset:
          files: ["${base-path}/dataset/**", "!$test"]
          deny:
            - {pkg: github.com/strata/strata/graph, desc: it comes after dataset}
            - {pkg: github.com/strata/strata/layers, desc: it comes after dataset}
            - {pkg: github.com/strata/strata/rbmgraph, desc: it comes after dataset}
            - {pkg: github.com/strata/strata/trainers, desc: it comes after dataset}
            - {pkg: github.com/strata/strata/models, desc: it comes after dataset}
        graph:
          files: ["${base-path}/graph/**", "!$test"]
          deny:
            - {pkg: github.com/strata/strata/layers, desc: it comes after graph}
            - {pkg: github.com/strata/strata/rbmgraph, desc: it comes after graph}
            - {pkg: github.com/strata/strata/trainers, desc: it comes after graph}
            - {pkg: github.com/strata/strata/models, desc: it comes after graph}
        layers:
          files: ["${base-path}/layers/**", "!$test"]
          deny:
            - {pkg: github.com/strata/strata/rbmgraph, desc: it comes after layers}
            - {pkg: github.com/strata/strata/trainers, desc: it comes after layers}
            - {pkg: github.com/strata/strata/models, desc: it comes after layers}
        rbmgraph:
          files: ["${base-path}/rbmgraph/**", "!$test"]
          deny:
            - {pkg: github.com/strata/strata/trainers, desc: it comes after rbmgraph}
            - {pkg: github.com/strata/strata/models, desc: it comes after rbmgraph}
        trainers:
          files: ["${base-path}/trainers/**", "!$test"]
          deny:
            - {pkg: github.com/strata/strata/models, desc: it comes after trainers}
        applying:
          files: ["${base-path}/models/*.go", "${base-path}/models/tabular/*.go", "${base-path}/dataset/*.go", "${base-path}/dataset/prep/*.go", "!$test"]
          deny:
            - {pkg: github.com/strata/strata/dataset/files, desc: applying a model links no readers and no plots}
            - {pkg: github.com/strata/strata/dataset/known, desc: applying a model links no readers and no plots}
            - {pkg: github.com/strata/strata/internal/report, desc: applying a model links no readers and no plots}
            - {pkg: github.com/strata/strata/models/spec, desc: applying a model links no readers and no plots}
        libraries:
          files: ["$all", "!${base-path}/cmd/**", "!$test"]
          deny:
            - {pkg: github.com/sirupsen/logrus, desc: only the command logs}
