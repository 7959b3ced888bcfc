# Click logs for multi-task models such as ESMM and DIN. See docs/click-logs.md.
# Field names need their quotes: YAML would read 109_14 as the number 10914.
records:
  # input: logs/*.csv
  labels: [y, z]  # click, conversion
  single:
    ids: feat_ids
    fields:
      - {field: "1", default: 1}
      - {field: "2", default: 2}
      - {field: "3", default: 3}
      - {field: "4", default: 4}
      - {field: "5", default: 5}
      - {field: "6", default: 6}
      - {field: "7", default: 7}
      - {field: "8", default: 8}
  weighted:
    - {field: "109_14", ids: u_catids, weights: u_catvals, default: 12}
    - {field: "110_14", ids: u_shopids, weights: u_shopvals, default: 13}
    - {field: "127_14", ids: u_brandids, weights: u_brandvals, default: 14}
    - {field: "150_14", ids: u_intids, weights: u_intvals, default: 15}
  unweighted:
    - {field: "206", ids: a_catids, default: 16}
    - {field: "207", ids: a_shopids, default: 17}
    - {field: "210", ids: a_intids, default: 18}
    - {field: "216", ids: a_brandids, default: 19}
