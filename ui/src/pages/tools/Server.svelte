<script lang="ts">
  import { request, type Project, type Request, type ServerView } from '../../backend';
  import Fold from '../../controls/Fold.svelte';
  import IconButton from '../../controls/IconButton.svelte';
  import Load from '../../controls/Load.svelte';
  import { scrollsByKey } from '../../controls/scrolling';
  import Some from '../../controls/Some.svelte';
  import { app } from '../../state/app.svelte';
  import { attempt, perform, view } from '../../state/view.svelte';
  import { t } from '../../strings';
  import Exact from '../../text/Exact.svelte';
  import LongText from '../../text/LongText.svelte';

  const { project, server, all }: { project: Project; server: ServerView; all: ServerView[] } = $props();

  const TONES = { held: 'warn', starting: 'muted', ready: 'good', needs_sign_in: 'warn', failed: 'bad' };

  const status = $derived(server.status);
  const which = $derived({ project: project.path, name: server.name });
  const notes = $derived('reason' in status ? [status.reason] : status.type === 'ready' ? status.problems : []);

  const change = (action: Request) => perform(action).then(() => app.serverRevision++);
  const signIn = () =>
    attempt(async () => request({ type: 'open_link', url: await request({ type: 'sign_in', ...which }) }));

  function askToTrust() {
    view.confirm({
      ...t.servers.trusting,
      commands: all.filter(({ status }) => status.type === 'held').map(({ target }) => target),
      confirm: () => app.trust(true).then(() => app.serverRevision++),
    });
  }

  function askToRemove() {
    view.confirm({ ...t.servers.removing(server), confirm: () => change({ type: 'remove_server', ...which }) });
  }
</script>

<Fold label={t.servers.label(server.name)}>
  {#snippet heading()}
    <strong class="clip">{server.name}</strong>
    <code class="clip grow muted">{server.target}</code>
    <small class={TONES[status.type]} role="status">{t.servers.status(status)}</small>
  {/snippet}
  {#snippet beside()}
    {#if status.type === 'needs_sign_in'}
      <button class="link" onclick={signIn}>{t.servers.signIn}</button>
    {:else if status.type !== 'held'}
      <button class="link" onclick={() => change({ type: 'restart_server', ...which })}>{t.servers.restart}</button>
    {:else if !project.trusted}
      <button class="link" onclick={askToTrust}>{t.servers.approve}</button>
    {/if}
    {#if server.removable}<IconButton
        icon="trash"
        label={t.permissions.remove(server.name)}
        onclick={askToRemove}
      />{/if}
  {/snippet}
  {#snippet under()}
    {#each notes as note, index (index)}<p
        class={['why', status.type === 'failed' ? 'bad' : 'muted']}
        {@attach scrollsByKey}
      >
        {t.phrase(note)}
      </p>{/each}
  {/snippet}
  <pre><Exact text={server.target} /></pre>
  <small>{t.servers.source(server.source, status.type === 'ready' ? status.protocol : null)}</small>
  {#if status.type !== 'held'}
    <Load read={() => request({ type: 'read_server_log', ...which })}>
      {#snippet children({ stderr, traffic }, reload)}
        <div class="row">
          <h3 class="grow">{t.servers.stderr}</h3>
          <button class="link" onclick={reload}>{t.servers.refresh}</button>
        </div>
        {#if stderr.length}<LongText text={stderr.join('\n')} />{:else}<small>{t.servers.nothing}</small>{/if}
        <h3>{t.servers.traffic}</h3>
        <div class="traffic">
          <Some items={traffic.toReversed()}>
            {#snippet children({ at, sent, json })}
              <Fold label={t.servers.direction(sent)}>
                {#snippet heading()}
                  <small class="when">{t.time(at)} {t.servers.direction(sent)}</small>
                  <code class="clip grow">{json.slice(0, 200)}</code>
                {/snippet}
                <LongText text={json} />
              </Fold>
            {/snippet}
          </Some>
          {#if !traffic.length}<small>{t.servers.nothing}</small>{/if}
        </div>
      {/snippet}
    </Load>
  {/if}
</Fold>

<style>
  strong {
    flex: none;
    max-width: 35%;
  }
  h3 {
    font-size: 13px;
  }
  .why {
    max-height: 100px;
    margin-left: 20px;
    overflow-y: auto;
    font-size: 12.5px;
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
  .traffic {
    max-height: 50vh;
    overflow-y: auto;
  }
  .when {
    width: 116px;
    font-variant-numeric: tabular-nums;
  }
</style>
