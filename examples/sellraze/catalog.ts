/** What the example can "identify": the words that give each kind of item away, and its price when new. */
export const CATALOG = [
  { name: "sneakers", usd: 120, words: "sneaker shoe trainer boot nike adidas jordan converse" },
  { name: "camera", usd: 450, words: "camera lens canon nikon leica fujifilm polaroid" },
  { name: "phone", usd: 700, words: "phone smartphone iphone pixel galaxy" },
  { name: "computer", usd: 1100, words: "computer laptop macbook thinkpad ipad tablet" },
  { name: "game console", usd: 350, words: "console nintendo playstation xbox gameboy" },
  { name: "headphones", usd: 200, words: "headphone earbud airpod speaker bose sony" },
  { name: "watch", usd: 300, words: "watch seiko casio rolex omega" },
  { name: "clothing", usd: 90, words: "clothing jacket coat jean denim shirt hoodie dress levi" },
  { name: "bag", usd: 180, words: "bag handbag backpack purse wallet" },
  { name: "furniture", usd: 240, words: "furniture chair table desk sofa lamp" },
  { name: "tableware", usd: 30, words: "tableware mug cup vase teapot" },
  { name: "guitar", usd: 600, words: "guitar fender gibson" },
  { name: "bicycle", usd: 550, words: "bicycle bike" },
  { name: "book", usd: 20, words: "book novel comic" },
];

const CONDITIONS = [
  { name: "for_parts", share: 0.15, words: "broken cracked damaged" },
  { name: "fair", share: 0.35, words: "worn scratched faded" },
  { name: "like_new", share: 0.8, words: "new sealed mint unused" },
];

/** Made-up, fixed rates against the dollar. */
export const RATES = { USD: 1, EUR: 0.9, GBP: 0.8, CAD: 1.4, AUD: 1.5, CHF: 0.9, JPY: 150 };

/** A sample calculation. It fetches no image, and reads only the words in the hint and in the images' paths. */
export function identify(images: string[], hint: string) {
  const clues = [hint, ...images.map((image) => new URL(image).pathname.replaceAll("%20", " "))];
  const seen = new Set(clues.flatMap((clue) => clue.toLowerCase().split(/[^a-z]+/)));
  const mentioned = ({ words }: { words: string }) =>
    words.split(" ").some((word) => seen.has(word) || seen.has(`${word}s`));

  const item = CATALOG.find(mentioned);
  const condition = CONDITIONS.find(mentioned) ?? { name: "good", share: 0.55 };
  return item && { item: item.name, condition: condition.name, usd: item.usd * condition.share };
}
