// What the build writes into the napplet.

declare const BUILD: {
  rulesBase64: string;
  address: string;
  provider?: import('../public/crossfire/game/runtime.js').Provider;
};
