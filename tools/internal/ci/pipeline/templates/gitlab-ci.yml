# [[.Marker]]
# GitLab fixes a pipeline's jobs before any runs. So plan starts this file again as a
# child pipeline, with KUBEQUILT_BRANCHES naming the branches that the change touches.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "push" && $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS
      when: never
    - when: always

stages: [plan, verify, report, package]

variables:
  KUBEQUILT_IMAGE: golang:[[.Go]]
[[- range .Runners]]
  [[.RunnerVariable]]: [[.Runner]]
[[- end]]
  # GitLab caches only what is inside the project.
  KUBEQUILT_CACHE: $CI_PROJECT_DIR/.kubequilt/ci/kubequilt
  GOCACHE: $CI_PROJECT_DIR/.kubequilt/ci/go-build
  GOMODCACHE: $CI_PROJECT_DIR/.kubequilt/ci/go-mod
  # A shell runner cannot clean a read-only module cache.
  GOFLAGS: -modcacherw

.step:
  image: $KUBEQUILT_IMAGE
  before_script:
    - ci/setup
  cache:
    key:
      prefix: kubequilt-tool
      files: [go.sum, ci/kubequilt-version]
    paths: [.kubequilt/ci/]

.parent:
  rules:
    - if: $CI_PIPELINE_SOURCE != "parent_pipeline" && $CI_PIPELINE_SOURCE != "schedule"

plan:
  extends: [.step, .parent]
  stage: plan
  variables:
    GIT_DEPTH: "0"
  script:
    - ci/plan "${CI_MERGE_REQUEST_DIFF_BASE_SHA:-$CI_COMMIT_BEFORE_SHA}"
  artifacts:
    paths: [_output/gitlab-child.yml]

branches:
  extends: .parent
  stage: verify
  inherit:
    variables: false
  trigger:
    include:
      - artifact: _output/gitlab-child.yml
        job: plan
    strategy: depend
    forward:
      pipeline_variables: true
[[range .Jobs]]
.branch-[[.ID]]:
  extends: .step
  stage: verify
  timeout: [[if .VM]]6h[[else]]3h[[end]]
[[- if .Runner]]
  tags: [$[[.RunnerVariable]]]
[[- end]]
  cache:
    key:
      prefix: kubequilt-[[.ID]]
      files: [series/[[.Name]]/branch.yaml, series/[[.Name]]/kubelet.sum]

verify-[[.Name]]:
  extends: .branch-[[.ID]]
  rules:
    - if: $KUBEQUILT_BRANCHES =~ /,[[.Pattern]],/
  script:
    - ci/host [[.Name]]
    - ci/verify [[.Name]]
  artifacts:
    when: always
    paths:
      - _output/[[.Name]]/junit.xml
      - _output/[[.Name]]/report.*
      - _output/[[.Name]]/logs/
    reports:
      junit: _output/[[.Name]]/junit.xml

# One job per architecture: a job has one artifact, which by default may hold 100 MB.
package-[[.Name]]:
  extends: .branch-[[.ID]]
  stage: package
  needs:
    - job: verify-[[.Name]]
      artifacts: false
  rules:
    - if: $KUBEQUILT_BRANCHES =~ /,[[.Pattern]],/
  parallel:
    matrix:
      - ARCH:
[[- range .Arches]]
          - [[.]]
[[- end]]
  cache:
    policy: pull
  script:
    - ci/host [[.Name]]
    - ci/package [[.Name]] "$ARCH"
  artifacts:
    paths: [_output/[[.Name]]/packages/]

upstream-[[.Name]]:
  extends: .branch-[[.ID]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    policy: pull
  script:
    - ci/host [[.Name]]
    - ci/upstream [[.Name]]
  artifacts:
    when: always
    paths: [_output/upstream/[[.Name]]/]

soak-[[.Name]]:
  extends: .branch-[[.ID]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    policy: pull
  script:
    - ci/host [[.Name]]
    - ci/soak [[.Name]]
  artifacts:
    when: on_failure
    paths: [_output/[[.Name]]/soak/]
[[- if .Shards]]

upstream-e2e-[[.Name]]:
  extends: .branch-[[.ID]]
  timeout: 6h
  parallel: [[len .Shards]]
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule"
  cache:
    policy: pull
  script:
    - ci/upstream-e2e [[.Name]] "$CI_NODE_INDEX/$CI_NODE_TOTAL"
  artifacts:
    when: always
    paths: [_output/[[.Name]]/upstream*]
    reports:
      junit: _output/[[.Name]]/upstream-junit.xml
[[- end]]
[[end]]
report:
  extends: .step
  stage: report
  rules:
    - if: $KUBEQUILT_BRANCHES =~ /\d/
      when: always
  script:
    - ci/report
  artifacts:
    paths: [_output/report.html]

# A child pipeline with no job would count as a failure.
untouched:
  image: $KUBEQUILT_IMAGE
  stage: report
  rules:
    - if: $KUBEQUILT_BRANCHES == ",,"
  script:
    - echo "The change touches no branch."
