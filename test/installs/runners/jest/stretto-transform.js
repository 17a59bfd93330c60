const babel = require("babel-jest").createTransformer();
const { transform } = require("stretto/compiler");

module.exports = {
  process: (source, filename, options) => babel.process(transform(source, { filename }).code, filename, options),
};
