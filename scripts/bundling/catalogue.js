// Runs listed-models.ts now, so that the program holds its few values and not the catalogue that they come from.
import { build } from 'esbuild';

/** No bundle names it, though its values are in one. */
export const CATALOGUE_SOURCE = 'node_modules/@pydantic/genai-prices/package.json';

export const distilledCatalogue = {
  name: 'distilled-catalogue',
  setup(bundler) {
    bundler.onLoad({ filter: /\/listed-models\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({ entryPoints: [path], bundle: true, format: 'esm', write: false });
      const values = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString('base64')}`);
      const constants = Object.entries(values).map(
        ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
      );
      return { contents: constants.join('\n') };
    });
  },
};
