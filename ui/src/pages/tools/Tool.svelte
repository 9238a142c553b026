<script lang="ts">
  import { request, type EntryId, type JsonValue, type ToolListing } from '../../backend';
  import Steps from '../../cards/Steps.svelte';
  import Fold from '../../controls/Fold.svelte';
  import { scrollsByKey } from '../../controls/scrolling';
  import SchemaForm from '../../forms/SchemaForm.svelte';
  import { app } from '../../state/app.svelte';
  import { conversationOf } from '../../state/entries';
  import { perform, view } from '../../state/view.svelte';
  import { t } from '../../strings';
  import LongText from '../../text/LongText.svelte';

  const { project, tool, onchange }: { project: string; tool: ToolListing; onchange: () => void } = $props();

  let call = $state<EntryId>();
  const running = $derived(
    app.conversations.find(({ id, activity }) => call && id === conversationOf(call) && activity.type === 'working'),
  );

  async function run(input: JsonValue) {
    call = await request({ type: 'run_tool', project, mode: 'ask', tool: tool.name, input: JSON.stringify(input) });
    view.unfolded.set(`done ${call}`, true);
  }
</script>

<Fold label={tool.name}>
  {#snippet heading()}
    <strong class={['clip', { muted: tool.left_out }]}>{tool.name}</strong>
    <span class={['clip grow', tool.left_out ? 'warn' : 'muted']}>
      {tool.left_out ? t.tools.leftOut(tool.left_out) : tool.description}
    </span>
    {#if tool.deferred}<span class="chip" title={t.tools.deferredHint}>{t.tools.deferred}</span>{/if}
    <small>{t.tokens(tool.tokens)}</small>
  {/snippet}
  {#snippet beside()}
    <button
      class="switch"
      role="switch"
      aria-checked={!tool.switched_off}
      aria-label={t.tools.offer(tool.name)}
      title={t.tools.offer(tool.name)}
      onclick={() => perform({ type: 'switch_tool', project, tool: tool.name, on: tool.switched_off }).then(onchange)}
    ></button>
  {/snippet}
  <p class="muted">{t.tools.source(tool.server)} · {t.phrase(tool.safety)}</p>
  {#if tool.left_out}<p class="warn">{t.tools.leftOut(tool.left_out)}</p>{/if}
  <p class="description" {@attach scrollsByKey}>{tool.description}</p>
  <Fold label={t.tools.schema}>
    {#snippet heading()}{t.tools.schema}{/snippet}
    <LongText text={JSON.stringify(tool.schema, null, 2)} />
  </Fold>
  {#if !tool.left_out}
    <Fold label={t.tools.try}>
      {#snippet heading()}{t.tools.try}{/snippet}
      <SchemaForm schema={tool.schema} multiline submit={run}>
        <button class="button primary">{t.tools.run}</button>
        <small class="grow">{t.tools.runHint}</small>
        {#if running}
          {const conversation = $derived(running.id)}
          <button type="button" class="button" onclick={() => perform({ type: 'stop', conversation })}>
            {t.composer.stop}
          </button>
        {/if}
      </SchemaForm>
      {#if call}<Steps conversation={conversationOf(call)} whole={false} grouped={false} />{/if}
    </Fold>
  {/if}
</Fold>

<style>
  strong {
    flex: none;
    min-width: 84px;
    max-width: 55%;
  }
  .chip {
    padding-block: 0;
  }
  small:not(.grow) {
    flex: none;
  }
  .description {
    max-height: 30vh;
    overflow-y: auto;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .switch {
    flex: none;
    width: 30px;
    padding: 2px;
    border-radius: 99px;
    background: var(--edge);
  }
  .switch::after {
    content: '';
    display: block;
    width: 14px;
    height: 14px;
    border-radius: 50%;
    background: var(--surface);
  }
  [aria-checked='true'] {
    padding-left: 14px;
    background: var(--accent);
  }
</style>
