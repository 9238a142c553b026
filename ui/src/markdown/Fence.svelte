<script lang="ts">
  import CopyButton from '../controls/CopyButton.svelte';
  import { t } from '../strings';
  import Code from '../text/Code.svelte';

  const { code, language }: { code: string; language: string } = $props();
</script>

<div class="fence box">
  <div class="row">
    <small class="clip grow">{language}</small>
    <CopyButton text={code} label={t.markdown.copy} />
  </div>
  <Code {code} {language} />
</div>

<style>
  .row {
    margin-bottom: -6px;
    padding: 3px 4px 0 12px;
  }
</style>
