module.exports = { transform: { "\\.js$": "./stretto-transform.js" } };
