import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vite';

export default defineConfig({
  plugins: [svelte()],
  // The content security policy lets no font in as a `data:` URL.
  build: { target: 'safari16', assetsInlineLimit: 0, modulePreload: false, reportCompressedSize: false },
});
