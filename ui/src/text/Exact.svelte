<!-- @component A command, a path or a line of code, with nothing in it hidden. -->
<script lang="ts">
  import { reveal } from './reveal';

  const { text, multiline = false }: { text: string; multiline?: boolean } = $props();
</script>

{#each reveal(text, multiline) as piece, index (index)}{#if piece.revealed}<span>
      {piece.text}
    </span>{:else}{piece.text}{/if}{/each}

<style>
  span {
    margin-inline: 1px;
    padding-inline: 3px;
    border-radius: 3px;
    background: var(--bad);
    color: var(--surface);
    font-size: 10.5px;
  }
</style>
