"""Wording that the training mail has too little of for a model to learn it."""

import re


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(phrases)})\b", re.IGNORECASE)


MACHINE_SENDER = re.compile(
    r"no[-_.]?reply|do[-_.]?not[-_.]?reply"
    r"|^(?:mailer-daemon|postmaster|bounces?|notifications?|newsletters?|news|marketing|digest)[@+-]"
)
REQUEST = _any_of(
    r"(?:can|could|would) you",
    r"get back to (?:me|us)",
    r"please (?:reply|respond|confirm|review|send|sign|approve|advise|answer)",
    r"(?:need|awaiting|waiting for) your",
    r"need you to",
    r"(?:i|we)(?:'ll| will| still| really)? need\b.{1,80}\b(?:by|before|today|tomorrow|asap)",
    r"rsvp",
)
FOREIGN_REQUEST = re.compile(
    r"\b(?:bitte|könntest du|könnten sie|merci de|veuillez|pourriez-vous|peux-tu|s'il (?:te|vous) plaît"
    r"|por favor|per favore|potresti|graag|alsjeblieft|proszę|prosím|lütfen|пожалуйста|прошу|будь ласка)\b"
    r"|ください|お願い|ますか|ですか|でしょうか|请(?!勿)|請|麻烦|吗|嗎|주세요|부탁|يرجى|من فضلك|בבקשה|कृपया",
    re.IGNORECASE,
)
COURTESY = _any_of(
    r"(?:if|should) you have any (?:\w+ )?(?:questions?|concerns|problems)",
    r"(?:do not|don't) hesitate",
    r"^(?:\w+ ){0,3}for your (?:files|records|information|reference)(?=\W*$)",
    r"intended recipient",
    r"received this \S+ in error",
)
"""It closes a mail, and awaits no reply."""
THANKS = _any_of(
    r"(?:many )?(?:thanks|thank you|thx|cheers)(?: a lot| so much| very much| again)?"
    r"(?: \w+| for(?: \w+){1,4})?",
    r"(?:that's |that is )?(?:great|perfect|excellent|wonderful|awesome)|got it|noted|(?:much )?appreciated",
    r"(?:and )?(?:please |just |do |feel free to )*(?:let (?:me|us) know|reach out|shout) (?:if|should) "
    r"(?:you need (?:anything|any(?: more| further)? help)(?: else| more| further)?(?: from (?:me|us))?"
    r"|there(?:'s| is) anything else(?: (?:i|we) can (?:do|help with)| you need)?"
    r"|(?:i|we) can (?:help|be of (?:any )?(?:further )?(?:help|assistance)))",
)
"""A whole clause that only thanks or offers help."""
AGREEMENT = _any_of(
    r"(?!(?:please|let|tell|check|see|find|pick|choose|make|confirm)\b)(?:[\w':]+ ){0,4}"
    r"(?:works?|fine|good|great|ok|okay) (?:(?:well|fine) )?(?:for|with|by) (?:me|us)(?: too| as well)?",
    r"(?:(?:that|this|it) )?(?:works|(?:sounds|looks) (?:good|great|fine))(?: to (?:me|us))?",
    r"ok|okay|yes|sure|agreed|i agree|will do|no problem|no worries|(?:just )?fyi",
    r"(?:see you|talk to you|talk|speak) (?:then|there|soon|tomorrow|(?:on )?\w+day)",
    r"no need to (?:reply|respond|answer)|no (?:reply|action) (?:is )?(?:needed|required)",
)
"""A whole clause that agrees, or ends the matter."""
GREETING = re.compile(r"(?i:hi|hello|hey|dear)(?: \w+)?|(?i:(?:best|kind) regards|regards|best)")
PRESSING = {
    "It looks like a security alert.": _any_of(
        r"security (?:alert|warning|notice)",
        r"(?:new|unusual|suspicious|unrecogni[sz]ed) (?:sign[- ]?in|log[- ]?in|activity)",
        r"password (?:was|has been) (?:changed|reset)",
    ),
    "It says that a payment is due.": _any_of(
        r"(?:invoice|payment|bill|amount|balance|rent)\b.{0,60}\b(?:due(?! to)|overdue|unpaid)",
        r"payment (?:has )?(?:failed|was declined)",
        r"past due",
        r"(?:overdue|unpaid) (?:invoice|payment|bill)",
    ),
    "It names a deadline.": _any_of(
        r"deadline",
        r"action required",
        r"final notice",
        r"(?:due|expires?) (?:by|on|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)",
    ),
}
OFFER = _any_of(r"\d+ ?% off", "sale", "coupon", "discount", "newsletter", "digest", "unsubscribe")
NOTICE = _any_of(
    r"cancell?(?:ed|ation)|delayed|rescheduled|failed|failure|declined|suspended|undeliver\w+|down|outage",
    r"appointment|booking|reservation|flight|invoice|signature|approval|requested|assigned|mentioned",
    r"urgent|alert|alarm|warning|critical|reminder|expir\w+|invitation|results?",
)
"""In an automated mail's subject: it may be about the person's own affairs."""
WHEN = _any_of(
    r"(?:by|before|until|due|deadline)\b.{0,30}(?:\d\w*|noon|end of \w+|next \w+)",
    r"today|tonight|tomorrow|asap|eod|(?:mon|tues|wednes|thurs|fri|satur|sun)day",
)
