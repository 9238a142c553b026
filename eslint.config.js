import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['target', 'gen', 'ui/dist'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  { ignores: ['ui/src/**'], languageOptions: { globals: globals.node } },
  { files: ['ui/src/**', 'tests/src/window/*.js'], languageOptions: { globals: globals.browser } },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    files: ['ui/src/**'],
    ignores: ['ui/src/backend/**'],
    rules: {
      'no-restricted-imports': ['error', { patterns: [{ group: ['@tauri-apps/*'], message: 'Go through backend/.' }] }],
    },
  },
);
