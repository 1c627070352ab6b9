poke:
  forall:
    SOURCE: [storage, uniform, array, address, texel, image, sampled, subgroup]
