<script lang="ts">
  import { streamingLexer } from './lex';
  import Tokens from './Tokens.svelte';

  const { text }: { text: string } = $props();

  const lex = streamingLexer();
  const tokens = $derived(lex(text));
</script>

<div class="markdown"><Tokens {tokens} /></div>

<style>
  .markdown {
    font-size: 14px;
    line-height: 1.6;
    overflow-wrap: anywhere;
  }
  .markdown :global {
    :is(p, ul, ol, blockquote, hr, .table, .fence) {
      margin: 0 0 10px;
    }
    :is(h2, h3, h4, h5, h6) {
      margin: 16px 0 6px;
      font-size: 14px;
      font-weight: 600;
    }
    h2 {
      font-size: 18px;
    }
    h3 {
      font-size: 15.5px;
    }
    :is(ul, ol) {
      padding-left: 24px;
    }
    li > :is(ul, ol):last-child {
      margin-bottom: 0;
    }
    ul > li:has(> .task) {
      margin-left: -16px;
      list-style: none;
    }
    code {
      padding: 1px 4px;
      border-radius: 4px;
      background: var(--hover);
    }
    blockquote {
      padding-left: 12px;
      border-left: 3px solid var(--line);
      color: var(--muted);
    }
    hr {
      border: 0;
      border-top: 1px solid var(--line);
    }
    .table {
      overflow-x: auto;
    }
    table {
      border-collapse: collapse;
      font-size: 13px;
      overflow-wrap: normal;
    }
    :is(th, td) {
      padding: 4px 10px;
      border: 1px solid var(--line);
      text-align: start;
    }
    th {
      background: var(--hover);
      font-weight: 600;
    }
  }
  .markdown > :global(:first-child:first-child) {
    margin-top: 0;
  }
  .markdown > :global(:last-child:last-child) {
    margin-bottom: 0;
  }
</style>
