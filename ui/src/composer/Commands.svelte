<!-- @component The commands and skills that match what follows a slash. The focus stays in the message box. -->
<script lang="ts">
  import { messageOf, request, type SlashCommand } from '../backend';
  import Failure from '../controls/Failure.svelte';
  import { isEscape, isSend } from '../controls/keys';
  import { t } from '../strings';

  const { project, typed, choose }: { project: string; typed: string; choose: (name: string) => void } = $props();

  let commands = $state.raw<SlashCommand[]>();
  let error = $state<string | null>(null);
  let dismissed = $state(false);

  $effect(() => {
    request({ type: 'list_commands', project }).then(
      (listed) => (commands = listed),
      (failure) => (error = messageOf(failure)),
    );
  });

  const placeIn = ({ name }: SlashCommand) => name.toLowerCase().indexOf(typed.toLowerCase());
  const rank = (command: SlashCommand) =>
    command.shadowed ? Infinity : command.name === typed ? -1 : placeIn(command);
  const matching = $derived(
    (commands ?? []).filter((command) => placeIn(command) >= 0).sort((a, b) => rank(a) - rank(b)),
  );
  const usable = $derived(matching.filter(({ shadowed }) => !shadowed));
  let current = $derived(usable[0]);

  /** Says whether the list has used the key. */
  export function takeKey(event: KeyboardEvent): boolean {
    if (dismissed) return false;
    if (isEscape(event)) return (dismissed = true);
    if (!current || event.isComposing) return false;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) current = usable.at((usable.indexOf(current) + step) % usable.length);
    else if ((event.key === 'Tab' && !event.shiftKey) || (isSend(event) && current.name !== typed))
      choose(current.name);
    else return false;
    return true;
  }
</script>

{#if !dismissed && (error || matching.length || (commands && !typed))}
  <div class="commands box">
    <Failure message={error} />
    <div role="listbox" aria-label={t.composer.commands}>
      {#each matching as command, index (index)}
        <button
          class="row"
          role="option"
          tabindex="-1"
          aria-selected={command === current}
          disabled={command.shadowed}
          title={command.source}
          onclick={() => choose(command.name)}
          {@attach (option) => {
            if (command === current) option.scrollIntoView({ block: 'nearest' });
          }}
        >
          <code class="clip">/{command.name} <span class="muted">{command.argument_hint}</span></code>
          <small class="clip grow">
            {command.shadowed ? t.composer.shadowed(command.source) : command.description}
          </small>
        </button>
      {/each}
    </div>
    {#if commands?.length === 0}<p class="empty">{t.composer.noCommands}</p>{/if}
    <span class="spoken" role="status">{current?.name}</span>
  </div>
{/if}

<style>
  .commands {
    position: absolute;
    z-index: 5;
    inset: auto 0 calc(100% + 6px);
    max-height: 40vh;
    padding: 4px;
    overflow-y: auto;
    box-shadow: var(--shadow);
  }
  button {
    gap: 12px;
    width: 100%;
    padding: 5px 9px;
    border-radius: 6px;
  }
  button:enabled:hover {
    background: var(--hover);
  }
  button[aria-selected='true'] {
    background: var(--accent-wash);
  }
  code {
    max-width: 60%;
  }
</style>
