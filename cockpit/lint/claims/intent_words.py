"""The words by which a sentence's intent is told, in the languages that handoffs come in."""

from cockpit.prose.word_list import WordList

REMOVED = WordList("""
    remove, removed, removes, removing, removal, delete, deleted, deletes, deleting, deletion, drop,
    dropped, renam*, moved, move, replaced, retired, gone, no longer, no longer exists, formerly,
    rm, mv, purged, pruned, superseded, archived, got rid, entfern*, gelöscht, löschen, umbenannt,
    verschoben, ersetzt, eliminad*, eliminar, eliminó, borrad*, renombr*, movido, removid*, apagad*,
    excluíd*, renomead*, supprim*, renomm*, déplac*, rimoss*, verwijderd, usuni*, удал*, переимен*,
    перенес*, видал*, xóa, dihapus, silindi, 删, 刪, 移除, 废弃, 重命名, 迁移, 削除, 廃止, 移動,
    삭제, 제거, 폐기, 이동
""")
ABSORBED = WordList("merged, split, folded, inlined, consolidated")
FORMERLY_AT = WordList("""
    was, was at, was in, were in, used to be, used to be in, used to be at, used to live in,
    lived in, formerly in, formerly at, previously in, previously at, renamed from, moved from,
    moved out of, migrated from, removal of, deletion of, rid of, instead of, rather than, replaces
""")
OLD = WordList("old, former, previously, obsolete, deprecated, replac*, supersed*, 旧")
ABSENT = WordList("""
    not exist, never existed, nonexistent, non-existent, missing, absent, lacks, no such, not find,
    not found, not there, not present, not committed, never committed, never commit, not commit,
    not tracked, not checked, not pushed, unpushed, is not, are not, fehlt, existiert nicht,
    no existe, não existe, n'existe, n'existe pas, не существ*, отсутств*, 不存在, 没有, 尚未,
    存在しない, 없
""")
UNTRACKED = WordList("untracked, uncommitted, gitignor*, git-ignor*, not committed, not in git")
LOCAL = WordList("""
    local, locally, local only, locale, lokal*, unpublished, локальн*, 本地, 未推送, ローカル, 로컬
""")
OUTSIDE_GIT = UNTRACKED | WordList("""
    ignored, 未提交, local only, local-only, only local*, local file*, kept local*, optional*,
    locally, if present, if it exists, if exists, if needed, if missing, generated
""")
DENIES = WordList("a, an, need, no, not, without, kein, keine, keinen")
NEW = WordList("""
    new, new file, neu, neue, neuen, nuevo, nueva, novo, nova, nouveau, nuovo, nieuw*, нов*, 新增,
    新規, 신규
""")
TO_COME = WordList("""
    planned, proposed, suggested, future, todo, tbd, to do, to come, to write, to create, to add,
    to build, be written, be created, be added, be built, be made, needs writing, needs creating,
    not yet, not written, not created, not built, not started, not implemented, yet written,
    yet created, yet built, yet implemented, unwritten, is written, are written, is created,
    noch nicht, geplant, por crear, a criar, à faire, a faire, à créer, à écrire, da creare, 计划,
    予定, 예정
""")
ADDS = WordList("""
    add, adding, create, creating, introduce, plan to, propos*, suggest*, consider, maybe, anlegen,
    erstelle*, hinzufüg*, crear, crea, añadir, agregar, criar, crie, adicionar, créer, ajouter,
    creare, aggiungere, toevoegen, maak, dodać, dodaj, utworzyć, создать, создай*, добавить,
    добавь*, tạo, thêm, buat, tambah*, 新增, 新建, 创建, 添加, 计划, 建议
""")
UNMADE = WordList("""
    pending, pendiente, pendente, 待, anlegen, erstellen, schreiben, hinzufügen, aanmaken,
    toevoegen, 新建, 创建, 作成, 追加, 추가, 생성, 작성, 만들
""")
MAKES = ADDS | WordList("""
    write, writing, implement, extract, generate, would, could, will live, will go, will sit,
    will land, will be, to live, should live, should go, should be in, goes in, go in, goes into,
    belongs in, want to have, e.g, eg, for example, writes, written to, creates, generates,
    regenerate, produce, produces, emits, saves, saved to, exports, leaves, outputs, output is,
    output:, schreib*, escribir, escrever, écrire, scrivere, напис*, 编写, 例如, 生成, 输出, 出力
""")
MAKES_IF_A_VERB = WordList("""
    build, make, put, place, copy, cp, touch, mkdir, save, move, rename, split, record, document,
    draft, scaffold, export, output
""")
USES = WordList("""
    start in, start with, start at, start from, begin in, begin with, continue, resume, finish, see,
    read, open, edit, fix, update, change, check, review, run, use, follow, refactor, debug, look,
    find, lives in, sit in, sit under, are under, is in, are in, is at, details in, described in,
    documented in, explained in, defined in, wired in, located, based on, according to, per,
    already, doc at, siehe, lies, lesen, liegt in, ver, leer, lee, revisar, ejecutar, está en, veja,
    ler, voir, lire, vedi, см, смотри, 见, 阅读, 查看, 修改, 运行, 参照, 참고
""")
LOCATIVE = WordList("""
    in, into, inside, within, from, of, to, at, on, under, by, with, via, is, are, aus, von, en, de,
    em, dans, из, в
""")
JOINS = WordList("and, or, und, oder, y, e, et, ou, и")
PLANS = WordList("""
    later, nice to have, out of scope, 后续, 未来, 将来, 향후, planned, plan, propos*, suggest*,
    todo, future, to create, to add, to write, to build, not built, not started, remaining, backlog,
    roadmap, ideas, next step*, pending, how to add, adding, prompt, pendiente*, pendente*,
    geplant, à faire, da fare, план*, 计划, 待, 建议, 予定, 예정
""")
DONE = WordList("""
    done, accomplished, completed, shipped, delivered, implemented, was built, changed, modified,
    added, created, this session
""")
