const TRAIT_KEY = "red, yellow, blue, round, square, triangular, large or small.";

/** `card` tells the player every wording of the rules in `family`. */
export const LEVELS = [
  {
    family: "presence",
    experiments: 7,
    questions: 10,
    card: {
      heading: "The machine accepts a specimen exactly when one secret rule holds. It is either:",
      forms: ["some piece is A (that is, one or more)", "no piece is A"],
      key: `A is ${TRAIT_KEY}`,
    },
  },
  {
    family: "count",
    experiments: 9,
    questions: 12,
    card: {
      heading: "The machine accepts a specimen exactly when one secret rule holds. It is one of:",
      forms: ["exactly N pieces are A", "at least N pieces are A", "at most N pieces are A"],
      key: `N is 1, 2 or 3. A is ${TRAIT_KEY}`,
    },
  },
  {
    family: "position",
    experiments: 10,
    questions: 12,
    card: {
      heading: "The secret rule is one of these, where P and Q are places from 1 (left) to 4:",
      forms: [
        "piece P is A",
        "piece P is not A",
        "pieces P and Q have the same X",
        "pieces P and Q differ in X",
      ],
      key: `X is colour, shape or size. A is ${TRAIT_KEY}`,
    },
  },
  {
    family: "relation",
    experiments: 13,
    questions: 14,
    card: {
      heading: "The secret rule is one of these, where A and B may be the same trait:",
      forms: [
        "some / no A piece is next to a B piece",
        "some / no A piece is directly left of a B piece",
        "more pieces are A than B",
      ],
      key: `A and B are each ${TRAIT_KEY}`,
    },
  },
  {
    family: "compound",
    experiments: 18,
    questions: 14,
    card: {
      heading: "The secret rule joins two of these by AND or by OR. The two are about different attributes.",
      forms: ["piece P is A", "at least 2 pieces are A", "no piece is A"],
      key: `P is 1 (left) to 4. A is ${TRAIT_KEY}`,
    },
  },
];
