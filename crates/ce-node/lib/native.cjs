'use strict';

const { createRequire } = require('node:module');

/** @type {any} */
module.exports = createRequire(__filename)('./native.node');
