import js from '@eslint/js';
import globals from 'globals';

export default [
  js.configs.recommended,
  { rules: { eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error' } },
  { files: ['public/**'], languageOptions: { globals: globals.browser } },
  { ignores: ['public/**'], languageOptions: { globals: globals.node } },
  { files: ['napplet/main.js'], languageOptions: { globals: { ...globals.browser, BUILD: 'readonly' } } },
  // Tests hand functions to the page.
  { files: ['tests/**'], languageOptions: { globals: globals.browser } },
];
