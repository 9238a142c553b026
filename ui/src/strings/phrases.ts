// The core speaks English. These are its set phrases in Chinese; any other is shown as it came.

const PHRASES = new Map(
  Object.entries({
    'Make this change?': '进行这项修改？',
    'Create this file?': '创建这个文件？',
    'Run this command?': '运行这条命令？',
    'Run this command outside the sandbox?': '在沙箱外运行这条命令？',
    'Read this file?': '读取这个文件？',
    'Fetch this page?': '获取这个网页？',
    'Allow this call?': '允许这次调用？',

    Read: '读取了',
    Edited: '编辑了',
    Wrote: '写入了',
    Searched: '搜索了',
    Ran: '运行了',
    Fetched: '获取了',

    'no matches': '无匹配',
    'no output': '无输出',
    'no report': '无报告',
    'not run': '未运行',
    'needed input': '需要输入',
    'timed out': '已超时',
    done: '已完成',
    empty: '空',
    error: '出错',
    failed: '失败',
    running: '运行中',
    stopped: '已停止',
    unfinished: '未完成',

    'Only reads': '只读',
    'Only reads a skill': '只读取技能',
    'Only asks you': '只向你提问',
    'Writes one file': '写入一个文件',
    'Changes only the task list': '只更改任务列表',
    'Starts a subagent, whose calls are each judged': '启动子智能体，其调用逐一判定',
    'Runs commands, each judged by what it does': '运行命令，按实际行为逐一判定',
    'Reads or stops a job; input to it asks': '读取或停止作业；向其输入须询问',
    'Fetches pages from hosts that you allow': '从你允许的主机获取网页',
    "Lists a server's resources, or has it read one": '列出或读取服务器的资源',
    'Looks up tool definitions': '查找工具定义',
    'May do anything': '可能执行任何操作',
    'Only reads, its server says': '据其服务器称只读',
    'Destroys nothing, its server says': '据其服务器称不具破坏性',
  }),
);

const PATTERNS: [RegExp, string][] = [
  [/^([\d,]+) match(?:es)? in ([\d,]+) files?$/, '$2 个文件中有 $1 处匹配'],
  [/^([\d,]+) files?$/, '$1 个文件'],
  [/^([\d,]+) lines?$/, '$1 行'],
  [/^([\d,]+) patterns?$/, '$1 个模式'],
  [/^([\d,]+) commands?$/, '$1 条命令'],
  [/^([\d,]+) pages?$/, '$1 个网页'],
  [/^([\d,]+) images?$/, '$1 张图片'],
  [/^([\d,]+) resources?$/, '$1 项资源'],
  [/^lines (\d+)-(\d+)$/, '第 $1–$2 行'],
  [/^lines (\d+)-(\d+) of (\d+)$/, '第 $1–$2 行，共 $3 行'],
  [/^(\d+x\d+) image$/, '$1 图片'],
  [/^exit (-?\d+)$/, '退出码 $1'],
  [/^killed by signal (\w+)$/, '被信号 $1 终止'],
  [/^started (job-\d+)$/, '已启动 $1'],
  [/^goes on as (job-\d+)$/, '转为 $1 继续运行'],
  [/^(\d+) of (\d+) done$/, '已完成 $1/$2'],
  [/^loaded (\d+) tools?$/, '已加载 $1 个工具'],
];

export function inChinese(phrase: string): string {
  const pattern = PATTERNS.find(([english]) => english.test(phrase));
  return PHRASES.get(phrase) ?? (pattern ? phrase.replace(...pattern) : phrase);
}
