"""What mail programs write around a person's words, in the languages that they are often set to."""

import re


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


# "R:" and "I:" are Italian. "VS:" answers in Finnish and forwards in Danish: an old subject either way.
REPLY_PREFIX = _pattern(
    "re|aw|antw|antwort|sv|vs|r|rif|res|odp|ynt|atb|vá|bls|ats|rép|απ|σχετ|отв|ответ|відп|השב|رد|ตอบกลับ"
    "|回复|回覆|答复|答覆|返信|답장|회신"
)
FORWARD_PREFIX = _pattern(
    "fwd?|wg|tr|rv|enc|i|vb|vl|doorst|pd|ilt|i̇lt|továbbítás|πρθ|пересл|הועבר|转发|轉寄|轉發|転送|전달"
)
WROTE = _pattern(
    r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał\w?|pisze"
    r"|napsal\w?|napísal\w?|írta|a scris|yazdı|έγραψε|писал\w?|написал\w?|написав|пишет|пише|menulis|đã viết"
    r"|va escriure|כתב|كتب)\b|写道|寫道|書きました|のメール|작성|เขียนว่า"
)
FORWARD_LINE = _pattern(
    "(?:begin )?forwarded message(?: from .*)?|forwarded by .*|(?:anfang der )?weitergeleiteten? nachricht"
    "|message transféré|début du message (?:transféré|réexpédié)|(?:inicio del )?mensaje reenviado"
    "|(?:início da )?mensagem (?:re)?encaminhada|(?:inizio )?messaggio inoltrato"
    "|(?:begin )?doorgestuurd bericht"
    "|vidarebefordrat (?:meddelande|mejl|brev)|videresendt (?:meddelelse|melding|mail)|välitetty viesti"
    "|wiadomość przekazana(?: dalej)?|přeposlaná zpráva|пересылаемое сообщение|пересланное сообщение"
    "|начало переадресованного сообщения|転送されたメッセージ|転送メッセージ|转发的?邮件"
    "|轉寄的?郵件|전달된 메시지"
)
ORIGINAL_LINE = _pattern(
    "original (?:message|appointment|e-?mail)|reply message|ursprüngliche nachricht|original-?nachricht"
    "|message d['’]origine|message original|mail original|mensaje original|mensagem original"
    "|messaggio originale|oorspronkelijk bericht|ursprungligt meddelande|originalmeddelande"
    "|oprindelig meddelelse|opprinnelig melding|alkuperäinen viesti|oryginalna wiadomość|wiadomość oryginalna"
    "|původní (?:zpráva|e-mail)|исходное сообщение|原始邮件|原始郵件|元のメッセージ|원본 메시지"
    "|(?:please )?(?:reply|type your reply|write) above this line"
)
LABELS = {
    "from": _pattern(
        "from|von|de|da|van|från|fra|lähettäjä|od|feladó|kimden|gönderen|de la|dari|από|от|від|מאת|من|จาก"
        "|发件人|寄件者|差出人|送信者|보낸 ?사람"
    ),
    "date": _pattern(
        "sent|date|gesendet|datum|envoyé(?: le)?|enviad[oa](?: el| em)?|fecha|data|inviato|verzonden|skickat"
        "|sendt|dato|lähetetty|wysłano|odesláno|elküldve|gönderildi|tarih|trimis|dikirim|στάλθηκε|отправлено"
        "|дата|надіслано|נשלח|تاريخ الإرسال|ส่ง|发送时间|日期|时间|寄件日期|送信日時|日付|보낸 ?날짜"
    ),
    "to": _pattern(
        "to|an|à|pour|para|a|aan|till|til|vastaanottaja|do|komu|címzett|kime|către|kepada|προς|кому|אל|إلى|ถึง"
        "|收件人|收件者|宛先|받는 ?사람"
    ),
    "cc": _pattern("cc|kopie|kopia|kopi|kopio|dw|копия|抄送|副本|참조"),
    "subject": _pattern(
        "subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|ämne|emne|aihe|temat|předmět|tárgy|konu"
        "|subiect|subjek|θέμα|тема|נושא|الموضوع|เรื่อง|主题|主旨|件名|제목"
    ),
}
_DEVICES = (
    "iphone|ipad|android|samsung|galaxy|blackberry|huawei|pixel|outlook|yahoo|gmail|proton ?mail|windows"
    "|smartphone|mobile?|phone|tablet"
)
SENT_FROM_DEVICE = _pattern(
    r"(?:(?:sent (?:from|with|via|using)|von meinem|gesendet (?:von|mit)|envoyé (?:de|depuis|à partir de)"
    r"|enviado (?:desde|do|de)|inviato da(?:l)?|verstuurd vanaf|verzonden (?:vanaf|met|vanuit)|skickat från"
    r"|sendt fra|lähetetty|wysłane z|odesláno z|отправлено [сиз]{1,2}) (?:[\w-]+ ){0,3}"
    rf"(?:{_DEVICES})\w*(?: [\w-]+){{0,3}}\.?"
    r"|(?:get |obtener |obter o |télécharger |scarica )?outlook (?:for|für|pour|para|per|voor) "
    r"(?:ios|android)(?: \w+)?"
    r"|iphoneから送信|发自我的 ?iphone|從我的 ?iphone ?傳送|나의 iphone에서 보냄)(?: ?<\S+>)?"
)
FOOTER = _pattern(
    r"confidentiality notice|you received this message because you are subscribed"
    r"|(?:the information (?:contained )?in )?this (?:e-?mail|message|communication)"
    r"(?: message)?,? \(?(?:and any|and its|including any|may contain|is intended (?:only|solely))"
    r".{0,120}(?:confidential|privileged|recipient|addressee)"
    r"|diese e-?mail (?:enthält|kann) vertrauliche|ce message et (?:toutes )?[ls]es pièces jointes"
)
