scale:
  forall:
    DTYPE: [float, half]
  test:
    cases: {count: [1, 63, 4097], factor: 2.5}
    threads: count
    inputs: {x: count}
    outputs: {y: count}
    expect: {"y[i]": "x[i] * factor"}

shift:
  params: {AMOUNT: 0.5}
  test:
    threads: 100
    inputs: {y: 100}
    outputs: {y: 100}
    expect: {y: y + AMOUNT}
