<!-- @component The heading of a card that waits for the person. -->
<script lang="ts">
  const { question, note = null, tool }: { question: string; note?: string | null; tool: string } = $props();
</script>

<div class="question row">
  <span class="dot"></span>
  <strong>{question}</strong>
  <span class="clip muted">{note}</span>
  <small class="push clip">{tool}</small>
</div>

<style>
  .question {
    min-height: 34px;
    padding: 4px 12px;
    background: var(--warn-wash);
  }
  .question strong {
    flex: none;
    max-width: 80%;
  }
  .dot {
    flex: none;
    width: 8px;
    height: 8px;
    margin-inline: 3px;
    border-radius: 50%;
    background: var(--warn-edge);
  }
</style>
