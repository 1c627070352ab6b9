scale:
  forall:
    DTYPE: [float, half]

shift:
  params: {AMOUNT: 0.5}
