<!-- @component What a waiting call would do, in the very characters that would run. -->
<script lang="ts">
  import type { Preview } from '../backend';
  import Counts from '../diff/Counts.svelte';
  import { app } from '../state/app.svelte';
  import { t } from '../strings';
  import Exact from '../text/Exact.svelte';

  const { preview }: { preview: Preview } = $props();
</script>

{#if preview.type === 'change'}
  <p><code><Exact text={preview.file.path} /></code> <Counts file={preview.file} /></p>
{:else}
  <pre>{#if preview.type === 'text'}<Exact
        text={preview.text}
        multiline
      />{:else}{#each preview.pieces as { text, marked }, index (index)}{#if marked}<mark
            ><Exact {text} multiline /></mark
          >{:else}<Exact {text} multiline />{/if}{/each}{/if}</pre>
  {#if preview.type === 'command' && preview.folder && preview.folder !== '.' && preview.folder !== app.project?.path}
    <p class="muted">{t.prompt.folder} <code><Exact text={preview.folder} /></code></p>
  {/if}
{/if}

<style>
  p {
    overflow-wrap: anywhere;
  }
  /* Right-to-left letters must not reorder the parts of a command. */
  pre {
    font-size: 13px;
    line-height: 22px;
    direction: ltr;
    unicode-bidi: bidi-override;
  }
  mark {
    padding: 2px 3px;
  }
</style>
