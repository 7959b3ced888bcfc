# The fields of Alibaba's public Ali-CCP data set. See docs/click-logs.md.
# Field names need their quotes: YAML would read 109_14 as the number 10914.
records:
  # input:
  #   - {name: train, path: sample_skeleton_train.csv, common: common_features_train.csv}
  #   - {name: test, path: sample_skeleton_test.csv, common: common_features_test.csv, eval_only: true}
  # min_count: 20
  # drop_unclicked_conversions: true
  labels: [y, z]  # click, conversion
  single:
    ids: feat_ids
    fields:
      - {field: "101", default: 1}
      - {field: "121", default: 2}
      - {field: "122", default: 3}
      - {field: "124", default: 4}
      - {field: "125", default: 5}
      - {field: "126", default: 6}
      - {field: "127", default: 7}
      - {field: "128", default: 8}
      - {field: "129", default: 9}
      - {field: "205", default: 10}
      - {field: "301", default: 11}
  weighted:
    - {field: "109_14", ids: u_catids, weights: u_catvals, default: 12}
    - {field: "110_14", ids: u_shopids, weights: u_shopvals, default: 13}
    - {field: "127_14", ids: u_brandids, weights: u_brandvals, default: 14}
    - {field: "150_14", ids: u_intids, weights: u_intvals, default: 15}
    # The cross fields, which the usual ESMM and DIN inputs leave out:
    # - {field: "508", ids: x_catids, weights: x_catvals, default: 20}
    # - {field: "509", ids: x_shopids, weights: x_shopvals, default: 21}
    # - {field: "702", ids: x_brandids, weights: x_brandvals, default: 22}
    # - {field: "853", ids: x_intids, weights: x_intvals, default: 23}
  unweighted:
    - {field: "206", ids: a_catids, default: 16}
    - {field: "207", ids: a_shopids, default: 17}
    - {field: "210", ids: a_intids, default: 18}
    - {field: "216", ids: a_brandids, default: 19}
